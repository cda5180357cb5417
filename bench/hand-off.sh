#!/usr/bin/env bash
# The git commands of one hand-off, with no Flightdeck around them. Prints the microseconds of each of $1 rounds.
set -euo pipefail
git branch bare/main
git worktree add --quiet --detach ../checks
git worktree add --quiet -b bare/0 ../agent
cd ../agent
head=$(git rev-parse HEAD)

touched() { git ls-files -z --modified --others --exclude-standard; }
ignored() { git ls-files -z --others --ignored --exclude-standard --directory; }

for ((i = 0; i < $1; i++)); do
  echo ok >"bare$i.txt"
  start=${EPOCHREALTIME/./}
  {
    # Commit the work, and look at it.
    git rev-parse --path-format=absolute --git-path hooks
    touched | git update-index --add --remove --replace -z --stdin
    tree=$(git write-tree)
    git rev-parse HEAD 'HEAD^{tree}' --symbolic-full-name HEAD
    work=$(git commit-tree "$tree" -p HEAD -m "Task $i")
    git update-ref "refs/heads/bare/$i" "$work"
    base=$(git merge-base "$head" "$work")
    git diff-tree -r -z --name-only -M --diff-filter=d '-G^(<{7}|>{7})' "$base" "$work"
    git diff-tree -r -z --raw --no-abbrev -M "$base" "$work"
    ignored
    # Merge, check and land.
    git log --no-walk -z --format='%H %T %P;%B' "$head" "$work"
    tip=$work
    git ls-tree -z --name-only "$tip"
    cd ../checks
    git checkout --quiet --force --detach "$tip"
    touched
    ignored
    sh -c true
    git update-ref refs/heads/bare/main "$tip" "$head"
    head=$tip
    # Make the folder ready for the next task.
    cd ../agent
    git status --porcelain=v2 --branch
    git rev-parse --quiet --verify "refs/heads/bare/$((i + 1))" || true
    git checkout --quiet --force -B "bare/$((i + 1))" "$head"
    touched
  } >/dev/null
  echo $((${EPOCHREALTIME/./} - start))
done
