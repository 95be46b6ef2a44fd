# Goes in .github/workflows/ of any one repo. See docs/schedule.md.
name: nightmend
on:
  schedule:
    - cron: '0 2 * * *'
  workflow_dispatch:

permissions: {}

jobs:
  sweep:
    runs-on: ubuntu-22.04
    timeout-minutes: 200
    strategy:
      fail-fast: false
      matrix:
        repo: [acme/shop, acme/blog]
    concurrency: nightmend-${{ matrix.repo }}
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ matrix.repo }}
          token: ${{ secrets.NIGHTMEND_TOKEN }}
          persist-credentials: false
          path: repo
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: sudo apt-get update && sudo apt-get install -y bubblewrap
      # The variable holds the git URL of your copy of nightmend.
      - run: npm install --prefix "$RUNNER_TEMP/tool" "$SOURCE"
        env:
          SOURCE: ${{ vars.NIGHTMEND_SOURCE }}
      - run: '"$RUNNER_TEMP/tool/node_modules/.bin/nightmend" run repo --no-model'
        env:
          GITHUB_TOKEN: ${{ secrets.NIGHTMEND_TOKEN }}
