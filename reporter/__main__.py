"""Starts the command. Nothing is imported before Ctrl-C and a memory cap are provided for."""


def main() -> None:
    try:
        from reporter.process.signals import exit_on_signals

        exit_on_signals()
    except KeyboardInterrupt:
        raise SystemExit(130) from None

    from reporter.process.memory_cap import watch_if_capped

    watch_if_capped()

    from reporter import cli

    cli.main(prog_name="reporter")


if __name__ == "__main__":
    main()
