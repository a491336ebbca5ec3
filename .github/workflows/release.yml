name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  build:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install the tools
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends default-jdk-headless maven python3-pip gnupg \
            gcc-mingw-w64-i686-win32 gcc-mingw-w64-x86-64-win32 qemu-user-static wine wine64
      - name: Make the release and run it under every JVM
        run: cargo xtask platforms
        env:
          # A POM has an address and maintainers, or neither.
          FERRULE_RELEASE_URL: ${{ vars.RELEASE_MAINTAINERS && format('{0}/{1}', github.server_url, github.repository) }}
          FERRULE_RELEASE_MAINTAINERS: ${{ vars.RELEASE_MAINTAINERS }}
          FERRULE_RELEASE_KEY: ${{ secrets.RELEASE_KEY }}
          FERRULE_RELEASE_PASSPHRASE: ${{ secrets.RELEASE_PASSPHRASE }}
      - name: Check that the tag names this version
        run: test -f "dist/ferrule-${GITHUB_REF_NAME#v}.jar"
      - name: Build and run both starters, from a clone and from the bundle
        run: |
          git config --global --add safe.directory '*'
          cargo xtask test-install --gradle
          cargo xtask test-install --gradle --bundle "dist/ferrule-${GITHUB_REF_NAME#v}-bundle.zip"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  publish:
    needs: [ci, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - name: Make the GitHub release, with the changelog's first section as its notes
        run: |
          awk '/^## / { section++; next } section == 1' CHANGELOG.md >notes.md
          gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --notes-file notes.md
        env:
          GH_TOKEN: ${{ github.token }}

  # Last, since Maven Central never takes a version back. A job of its own can be run again alone.
  maven-central:
    needs: publish
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      HAS_SECRETS: ${{ secrets.RELEASE_KEY != '' && secrets.CENTRAL_USERNAME != '' && secrets.CENTRAL_PASSWORD != '' }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - name: Publish the bundle
        if: env.HAS_SECRETS == 'true'
        shell: bash
        run: |
          token=$(printf '%s:%s' "$CENTRAL_USERNAME" "$CENTRAL_PASSWORD" | base64 --wrap=0)
          echo "::add-mask::$token"
          post() {
            curl --silent --show-error --fail-with-body --request POST --header "Authorization: Bearer $token" \
              "https://central.sonatype.com/api/v1/publisher/$1" "${@:2}" --output answer || { cat answer; exit 1; }
          }
          post 'upload?publishingType=AUTOMATIC' --form "bundle=@dist/ferrule-${GITHUB_REF_NAME#v}-bundle.zip"
          deployment=$(cat answer)
          while sleep 15; do
            post "status?id=$deployment" --retry 5
            case $(jq --raw-output .deploymentState answer) in
              PUBLISHING | PUBLISHED) exit 0 ;;
              PENDING | VALIDATING | VALIDATED) ;;
              *) cat answer; exit 1 ;;
            esac
          done
        env:
          CENTRAL_USERNAME: ${{ secrets.CENTRAL_USERNAME }}
          CENTRAL_PASSWORD: ${{ secrets.CENTRAL_PASSWORD }}
      - name: Say that nothing was published
        if: env.HAS_SECRETS != 'true'
        run: echo "::notice::Not published to Maven Central, which needs RELEASE_KEY, CENTRAL_USERNAME and CENTRAL_PASSWORD"
