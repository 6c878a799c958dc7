from inforce.cli import main

main(prog_name="inforce")
