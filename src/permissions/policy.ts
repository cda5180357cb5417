import type { PermissionMode } from '../core/base/settings.ts';
import { denies } from './denials.ts';
import { TooIntricate, withPathBudget } from './effort.ts';
import { grants, objection, ruleFor, shown } from './grants.ts';
import { portable } from './matching.ts';
import { folderOf, type Need, needsOf } from './needs.ts';
import type { Ground } from './places.ts';
import type { PermissionRequest } from './request.ts';
import { LONGEST_RULE, parseRule, type Rule, spell } from './rules.ts';

export type { Ground } from './places.ts';
export { ruleSchema } from './rules.ts';

export interface Policy {
  mode: PermissionMode;
  allow: string[];
  deny: string[];
  /** The rules that "always allow" answers have stored. */
  remembered: string[];
  /** The run's checks and set-up lines. */
  projectCommands: string[];
  /** False for the lead and reviewers. */
  edits: boolean;
}

export interface Judgement {
  verdict: 'allow' | 'deny' | 'ask';
  by: 'deny-rule' | 'allow-rule' | 'remembered' | 'mode' | 'role';
  /** A short sentence, for the agent and the person. */
  why: string;
  /** With `ask`: the rules that would let the same request pass in any worktree. Empty if no rule can. */
  remember: string[];
  /** The paths or globs in the worktree that the request is known to write. */
  writes: string[];
}

type Ruling = Pick<Judgement, 'verdict' | 'by' | 'why'> & { remember?: string[] };

/** The whole command line, with its folder, as a `line:` rule names it. */
function lineOf(request: PermissionRequest, ground: Ground): string | undefined {
  const command = request.kind === 'execute' && request.command?.trim();
  if (!command) return undefined;
  const folder = folderOf(request, ground);
  return portable(folder === ground.root ? command : `cd ${spell([portable(folder, ground)])} && ${command}`, ground);
}

/** Leaves out what the project's own checks and set-up do, whole or as one part of a longer command. */
function beyondProject(needs: Need[], line: string | undefined, { projectCommands }: Policy, ground: Ground): Need[] {
  if (line === undefined) return needs;
  if (projectCommands.some((command) => portable(command.trim(), ground) === line)) return [];
  const rules = projectCommands
    .flatMap((command) => needsOf({ kind: 'execute', title: command, paths: [], command }, ground))
    .flatMap((need) => (need.kind === 'run' ? (ruleFor(need, ground) ?? []) : []))
    .map(parseRule);
  return needs.filter((need) => !rules.some((rule) => grants(rule, need, ground)));
}

const isChange = (need: Need) =>
  need.kind === 'write' || (need.kind === 'run' && (need.use.does === 'change' || need.use.changes === true));

/** What the mode alone leaves to a person. */
function openNeeds(needs: Need[], beyond: Need[], request: PermissionRequest, mode: PermissionMode): Need[] {
  if (mode === 'all') return [];
  if (mode === 'workspace') return beyond.filter((need) => objection(need) !== undefined);
  const open = needs.filter((need) => need.kind !== 'read' && need.kind !== 'passing');
  return open.length === 0 && request.kind === 'execute' ? [{ kind: 'unusual', why: ASKS_ALWAYS }] : open;
}

const ASKS_ALWAYS = 'Every edit and command needs approval in this project.';

function rememberFor(open: Need[], line: string | undefined, ground: Ground): string[] {
  const parts = open.map((need) => {
    const rule = ruleFor(need, ground);
    return rule !== undefined && rule.length <= LONGEST_RULE && grants(parseRule(rule), need, ground)
      ? rule
      : undefined;
  });
  const rules = [...new Set(parts.filter((rule) => rule !== undefined))];
  if (!parts.includes(undefined) && rules.join('').length <= 4 * LONGEST_RULE) return rules;
  return line !== undefined && `line:${line}`.length <= LONGEST_RULE ? [`line:${line}`] : [];
}

function ruling(request: PermissionRequest, needs: Need[], policy: Policy, ground: Ground): Ruling {
  const line = lineOf(request, ground);
  const isLine = (rule: Rule) => rule.kind === 'line' && rule.pattern === line;

  let doubt: Rule | undefined;
  for (const rule of policy.deny.map(parseRule)) {
    const answers = needs.map((need) => denies(rule, need, ground));
    if (isLine(rule) || answers.includes(true)) {
      return { verdict: 'deny', by: 'deny-rule', why: `The deny rule ${shown([rule.text])} forbids this.` };
    }
    if (answers.includes('maybe')) doubt ??= rule;
  }

  const beyond = beyondProject(needs, line, policy, ground);
  if (!policy.edits && (request.kind === 'edit' || beyond.some(isChange))) {
    return { verdict: 'deny', by: 'role', why: 'This role reads and runs checks, but changes no files.' };
  }

  // Nothing stored may stand in for a person where a deny rule could apply. The project's own commands are trusted.
  if (doubt && beyond.length > 0) {
    const why = `It can't be told beforehand whether the deny rule ${shown([doubt.text])} applies. Spell the command out.`;
    return { verdict: 'ask', by: 'deny-rule', why };
  }

  let open = openNeeds(needs, beyond, request, policy.mode);
  if (open.length === 0) {
    const ordinary = request.kind === 'read' ? 'Reading is allowed.' : 'This is ordinary work in the worktree.';
    return {
      verdict: 'allow',
      by: 'mode',
      why: policy.mode === 'all' ? 'All that is not denied is allowed.' : ordinary,
    };
  }
  for (const by of ['allow-rule', 'remembered'] as const) {
    for (const rule of (by === 'remembered' ? policy.remembered : policy.allow).map(parseRule)) {
      open = isLine(rule) ? [] : open.filter((need) => !grants(rule, need, ground));
      if (open.length === 0) return { verdict: 'allow', by, why: `The rule ${shown([rule.text])} allows this.` };
    }
  }
  const why = open.map(objection).find(Boolean) ?? ASKS_ALWAYS;
  return { verdict: 'ask', by: 'mode', why, remember: rememberFor(open, line, ground) };
}

function judgement(request: PermissionRequest, needs: Need[], policy: Policy, ground: Ground): Judgement {
  const writes = needs.flatMap((need) => (need.kind === 'write' ? (need.place?.relative ?? []) : []));
  return { remember: [], ...ruling(request, needs, policy, ground), writes: [...new Set(writes)] };
}

/** Deny rules come first, then the role, the mode, and the rules that allow. What is left goes to a person. */
export function judge(request: PermissionRequest, policy: Policy, ground: Ground): Judgement {
  try {
    const budgeted = withPathBudget(ground);
    return judgement(request, needsOf(request, budgeted), policy, budgeted);
  } catch (error) {
    if (!(error instanceof TooIntricate)) throw error;
    return judgement(
      request,
      [{ kind: 'unclear', why: 'Its paths are too many or too deep to check.' }],
      policy,
      ground,
    );
  }
}
