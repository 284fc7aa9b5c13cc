from gdmfn.cli import main

main()
