# yaml-language-server: $schema=../../schemas/config.schema.json
# Keys never go here. Put them in the environment or in .env: ANTHROPIC_API_KEY=...

# With a default model, --model is not needed. Judges use it too, unless they have their own.
# models:
#   agent: anthropic/<id>
#   judge: typesafe/jev-latest

# The most model calls in flight at once.
concurrency: 8
