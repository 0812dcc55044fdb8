from reporter.cli import main

main(prog_name="reporter")
