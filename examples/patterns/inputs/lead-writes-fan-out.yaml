question: What share of the reviews complain about delivery, and what share about the kettle itself?
reviews:
  - Boils fast and looks good.
  - It took three weeks to arrive.
  - The lid broke in the second month.
  - Left in the rain by the courier, but it works well.
  - Came a day early. The handle gets too hot to hold.
  - Does what a kettle should.
