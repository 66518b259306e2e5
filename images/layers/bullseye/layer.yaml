version: 1
about: Debian 11, for a user's layers. No shipped layer needs it, since its mirrors are going.
image: debian:bullseye-slim
suite: bullseye
