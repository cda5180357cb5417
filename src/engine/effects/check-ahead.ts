import type { Prospect } from '../../core/rules/look-ahead.ts';
import { prospectsOf } from '../../core/rules/look-ahead.ts';
import { tipOf } from '../../core/state/queue.ts';
import { SPARE_CHECKS_PREFIX } from '../../host/host.ts';
import { log } from '../../log/log.ts';
import type { CachedCheck } from './check-cache.ts';
import type { EffectContext } from './effect-context.ts';
import type { How } from './run-checks.ts';
import { cacheOf, knownResultOf, runChecks, treeOf } from './run-checks.ts';

// Checks in spare worktrees what the queue may ask for next. The results go only to the cache, by their tree.

async function checkEarly(context: EffectContext, commit: string, worktree: string, taken: Set<string>): Promise<void> {
  const { run, signal } = context;
  const tree = await treeOf(run, commit);
  if (!tree || taken.has(tree) || knownResultOf(context, tree)) return;
  taken.add(tree);
  const checked = await runChecks(context, { commit, fromScratch: false, mayRewrite: run.rewritten }, worktree);
  // Which files the checks may rewrite depends on the head, and that may have moved when the queue asks.
  if (!signal.aborted && !checked.failure?.rewrote) cacheOf(context).set(tree, { ...checked, early: true });
}

/** Never rejects: where a prospect can't be checked now, the queue meets the same fault if it needs that tree. */
async function checkProspects(
  context: EffectContext,
  prospects: Prospect[],
  signals: Record<Prospect['after'], AbortSignal>,
  taken: Set<string>,
): Promise<void> {
  const { run, candidates } = context;
  const checking: Promise<unknown>[] = [];
  // The longest goes first, since its candidate holds the commits of shorter ones.
  const longestFirst = prospects.toSorted((a, b) => b.taskIds.length - a.taskIds.length);
  for (const [index, { taskIds, after }] of longestFirst.entries()) {
    const own = { ...context, signal: AbortSignal.any([context.signal, signals[after]]) };
    const giveUp = (error: unknown): undefined => {
      if (!own.signal.aborted) log.error('checking ahead failed', error, { runId: run.id, taskIds });
    };
    if (own.signal.aborted) continue;
    const commit = await candidates.build(own, taskIds).then(tipOf, giveUp);
    if (commit) checking.push(checkEarly(own, commit, `${SPARE_CHECKS_PREFIX}${index + 2}`, taken).catch(giveUp));
  }
  await Promise.all(checking);
}

/**
 * Runs the queue's checks on `tree`, and beside them those of its prospects. It ends the runs that the result has made
 * useless and waits for the others, so none outlasts the effect.
 */
export async function runChecksAndAhead(context: EffectContext, how: How, tree?: string): Promise<CachedCheck> {
  const prospects = prospectsOf(context.run);
  if (!tree || prospects.length === 0) return runChecks(context, how);
  const [green, red] = [new AbortController(), new AbortController()];
  const checking = runChecks(context, how);
  const ahead = checkProspects(context, prospects, { green: green.signal, red: red.signal }, new Set([tree]));
  try {
    const checked = await checking;
    (checked.failure ? green : red).abort();
    return checked;
  } catch (error) {
    green.abort();
    red.abort();
    throw error;
  } finally {
    await ahead;
  }
}
