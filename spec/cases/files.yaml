- name: a file is a reference, which a model's state holds as it is
  workflow:
    input: &takesScan
      { type: object, required: [scan], properties: { scan: { $ref: "#/schemas/File" } } }
    steps:
      - { node: agent, label: read, instructions: Read it., state: [scan], when: scan.size > 0 }
    result: "{scan.name}: {read}"
  input:
    scan: &scan
      $file: 2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824
      name: hello.txt
      mediaType: text/plain
      size: 5
  replies:
    read: { value: A greeting. }
  requests:
    read/$turn[0]: { state: { scan: *scan } }
  expect: { output: "hello.txt: A greeting." }

- name: File is the name of a schema
  workflow:
    steps: &fetch { node: tool, label: fetch, tool: download, out: File }
    result: "{fetch.mediaType}"
  replies:
    fetch: { value: *scan }
  expect: { output: text/plain }

- name: an object that lacks a hash is no file
  workflow: { steps: *fetch }
  replies:
    fetch: { value: { $file: hello.txt, name: hello.txt, mediaType: text/plain, size: 5 } }
  expect: { error: { code: invalid_output, address: fetch } }

- name: a workflow's own File comes first
  workflow:
    schemas: { File: { type: string } }
    input: *takesScan
    steps: *fetch
    result: "{scan} {fetch}"
  input: { scan: a.pdf }
  replies:
    fetch: { value: b.pdf }
  expect: { output: a.pdf b.pdf }
