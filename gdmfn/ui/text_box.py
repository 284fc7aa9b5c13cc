"""A box in which to paste a text, or edit an article's."""

import streamlit as st

from gdmfn.tetrathlon.asking import check_texts


def typed_text(key: str, original: str, expanded: bool = False, action: str = "Ask") -> str | None:
    """What was submitted, or None while the box holds `original`. Nothing typed here is stored."""
    label = "Paste a text" if expanded else "Edit the text, or paste another, and ask again"
    with st.expander(label, expanded), st.form(f"form-{key}", border=False):
        text = st.text_area("Text", original, 180, key=f"text-{key}", label_visibility="collapsed")
        asked = st.form_submit_button(action, type="primary")
        if asked and not text.strip():
            st.warning("The box is empty. Type or paste a text to ask about.")
    check_texts([text] if text != original else [])
    return text if text.strip() and text != original else None
