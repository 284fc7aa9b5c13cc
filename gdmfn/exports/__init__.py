"""What users take away: tables, figures, graph files and reports."""
