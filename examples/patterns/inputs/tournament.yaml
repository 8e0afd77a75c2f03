task: In at most 50 words, explain to a shop owner why a backup that was never restored is not a backup.
approaches: [An analogy, A short story, Plain facts, A question that they can ask themselves]
