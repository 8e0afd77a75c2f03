# yaml-language-server: $schema=../../schemas/config.schema.json
commands:
  test:
    run: [node, --test]
    args: false
    repeatable: true
    timeout: 2m
