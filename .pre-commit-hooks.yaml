- id: certgen-check
  name: certgen check
  description: Fails if a certificate is stale or altered, or if a claim is not proved.
  language: python
  entry: certgen check
  args: ["."]
  pass_filenames: false
  files: '\.(c|h|spec)$|\.cert/'
