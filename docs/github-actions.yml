# Goes in .github/workflows/ of any one repo. See docs/schedule.md.
name: nightmend
on:
  schedule:
    - cron: '0 2 * * *'
  workflow_dispatch:
  pull_request:

permissions: {}

jobs:
  sweep:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 200
    strategy:
      fail-fast: false
      matrix:
        include:
          - repo: acme/shop
          # Only a repo with private packages needs `install`. nightmend installs the others in its sandbox.
          - repo: acme/blog
            install: pnpm install --frozen-lockfile --ignore-scripts
    concurrency: nightmend-${{ matrix.repo }}
    steps:
      - uses: actions/checkout@v6
        with:
          repository: ${{ matrix.repo }}
          token: ${{ secrets.NIGHTMEND_TOKEN }}
          persist-credentials: false
          path: repo
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - name: Provide pnpm and Yarn
        run: corepack enable
      - name: Set up the sandbox
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap apparmor-profiles
          sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
          sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict
          echo '{ "sandbox": "required" }' > "$RUNNER_TEMP/nightmend.json"
      - name: Name the commits' author
        run: |
          git -C repo config user.name 'github-actions[bot]'
          git -C repo config user.email '41898282+github-actions[bot]@users.noreply.github.com'
      # The variable holds the git URL of your copy of nightmend. npm 12 installs from none without the flag.
      - name: Install nightmend
        run: npm install --allow-git=all --prefix "$RUNNER_TEMP/tool" "$SOURCE"
        env:
          SOURCE: ${{ vars.NIGHTMEND_SOURCE }}
      - name: Install private packages
        if: matrix.install
        run: sh -c "$INSTALL"
        working-directory: repo
        env:
          INSTALL: ${{ matrix.install }}
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
      - name: Sweep
        run: '"$RUNNER_TEMP/tool/node_modules/.bin/nightmend" run repo --no-model --config "$RUNNER_TEMP/nightmend.json"'
        env:
          GITHUB_TOKEN: ${{ secrets.NIGHTMEND_TOKEN }}

  # Keeps paid debt from coming back, in the repo that holds this workflow. A fork's token cannot comment.
  debt:
    if: github.event_name == 'pull_request' && !github.event.pull_request.head.repo.fork
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - name: Set up the sandbox and nightmend
        run: |
          corepack enable
          sudo apt-get update
          sudo apt-get install -y bubblewrap apparmor-profiles
          sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
          sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict
          npm install --allow-git=all --prefix "$RUNNER_TEMP/tool" "$SOURCE"
        env:
          SOURCE: ${{ vars.NIGHTMEND_SOURCE }}
      - name: Review
        run: '"$RUNNER_TEMP/tool/node_modules/.bin/nightmend" review --pr "$NUMBER" --no-model --fail-on-debt'
        env:
          NUMBER: ${{ github.event.number }}
          GITHUB_TOKEN: ${{ github.token }}
