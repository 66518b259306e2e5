"""What `./dev` runs. With this file, no installed package of the same name can hide them."""
