from tertulia.interfaces.cli.main import main

main()
