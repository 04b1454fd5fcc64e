from herdlib.cli import main

main(prog_name="herdlib")
