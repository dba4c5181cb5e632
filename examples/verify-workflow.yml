# A GitHub Actions job for a Lean project: copy it to .github/workflows/, and set the repository's variable
# SWARM_SOURCE to what pip should install, a wheel's URL or a git+ address.
name: Statements are unchanged and proved
on: pull_request
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    env:
      SWARM_SOURCE: ${{ vars.SWARM_SOURCE }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: leanprover/lean-action@v1  # installs the toolchain and builds the project
      - run: pipx install "$SWARM_SOURCE"
      - shell: bash
        run: git diff -z --name-only --no-renames --diff-filter=MD origin/main -- '*.lean' ':!lakefile.lean' | xargs -0 -r -n 1 swarm verify origin/main
