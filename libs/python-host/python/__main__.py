from penstock_host.process import main

main()
