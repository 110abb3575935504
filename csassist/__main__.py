from csassist.cli import main

main()
