from penstock_sandbox.supervisor import main

main()
