version: 1
about: The entry point, which checks the host and watches the training.
tool: true
uses: [monitors]
bundles: [supervisor]
