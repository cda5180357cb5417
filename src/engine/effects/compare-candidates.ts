import { createHash } from 'node:crypto';
import { testChangesBetween } from '../../checks/test-changes/changes.ts';
import { type Comparison, finalistsToCompare, submittedWork } from '../../core/state/candidates.ts';
import type { Task } from '../../core/state/task.ts';
import { editTree } from '../../git/edit-tree.ts';
import type { Git } from '../../git/git.ts';
import { commitTree } from '../../git/merge.ts';
import { gitSettings } from '../../git/settings.ts';
import { type EffectContext, present } from './effect-context.ts';
import { checkMixed, workOnHead } from './test-evidence.ts';

type Entry = Comparison['entries'][number];

async function changedLines(git: Git, base: string, commit: string): Promise<number> {
  const summary = await git.run(['diff-tree', '-r', '-M', '--numstat', base, commit]);
  const counts = Array.from(
    summary.matchAll(/^(\d+)\t(\d+)\t/gm),
    ([, added, removed]) => Number(added) + Number(removed),
  );
  return counts.reduce((sum, count) => sum + count, 0);
}

async function entryOf(git: Git, head: string, candidate: Task): Promise<Entry> {
  const work = present(submittedWork(candidate));
  const { base, tree } = await workOnHead(git, work, head);
  const anonymous = await commitTree(git, tree, [base], 'A candidate\n');
  const lines = await changedLines(git, base, anonymous);
  return { taskId: candidate.id, work: work.commit, anonymous, lines, passes: [], fails: [] };
}

/** Whether the checks pass on one candidate's code with the tests of another. */
async function passesTestsOf(context: EffectContext, git: Git, code: Entry, tests: Entry): Promise<boolean> {
  const { project, checks } = context.run;
  const range = { base: code.anonymous, commit: tests.anonymous, checks: checks.commands };
  const edits = (await testChangesBetween(git, project, range)).flatMap(({ withNewTests }) => withNewTests);
  // With the same tests, this would be the run that the candidate has passed already.
  if (edits.length === 0) return true;
  const { failure } = await checkMixed(context, git, code.anonymous, await editTree(git, code.anonymous, edits));
  return failure === undefined;
}

const digestOf = ({ work }: Entry) => createHash('sha256').update(work).digest('hex');

/** Runs the tests of each finalist that brings any on each of the others. */
export async function compareCandidates(context: EffectContext, task: Task): Promise<Comparison> {
  const { run } = context;
  const { head: base } = run;
  const finalists = finalistsToCompare(run, task);
  const { git } = await gitSettings(run.project);
  const entries = await Promise.all(finalists.map((finalist) => entryOf(git, base, finalist)));
  const bringsTests = (_: Entry, index: number) => submittedWork(present(finalists[index]))?.touchesTests;
  for (const tests of run.checks.commands.length > 0 ? entries.filter(bringsTests) : []) {
    for (const code of entries.filter((entry) => entry !== tests)) {
      ((await passesTestsOf(context, git, code, tests)) ? code.passes : code.fails).push(tests.taskId);
    }
  }
  entries.sort((a, b) => digestOf(a).localeCompare(digestOf(b)));
  const parents = [...new Set([base, ...entries.map(({ anonymous }) => anonymous)])];
  return { base, entries, commit: await commitTree(git, await git.treeOf(base), parents, 'The candidates\n') };
}
