#!/usr/bin/env bash
# The fewest git commands that commit work, check it in a clean worktree, land it and start the next task. They look
# for no conflict markers, secrets or left-out work. Prints the microseconds of each of $1 rounds.
set -euo pipefail
git branch bare/main
git worktree add --quiet --detach ../checks
git worktree add --quiet -b bare/0 ../agent
cd ../agent

for ((i = 0; i < $1; i++)); do
  echo ok >"bare$i.txt"
  start=${EPOCHREALTIME/./}
  git add --all
  git -c gc.auto=0 commit --quiet -m "Task $i"
  cd ../checks
  git checkout --quiet --force --detach "bare/$i"
  git clean --quiet -ffdx
  sh -c true
  git diff --quiet
  git update-ref refs/heads/bare/main HEAD
  cd ../agent
  git checkout --quiet -b "bare/$((i + 1))" bare/main
  echo $((${EPOCHREALTIME/./} - start))
done
