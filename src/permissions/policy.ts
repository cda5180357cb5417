import type { PermissionMode } from '../core/base/settings.ts';
import { type Action, actionsOf, folderOf } from './actions.ts';
import { denies } from './denials.ts';
import { asInlineCode, changesAgentSettings, grants, reasonToAsk, ruleFor } from './grants.ts';
import { withWorktreeVariable } from './matching.ts';
import { PathBudgetExceeded, withPathBudget } from './path-budget.ts';
import type { PathContext } from './paths.ts';
import type { PermissionRequest } from './request.ts';
import { MAX_RULE_LENGTH, parseRule, quoteWords, type Rule } from './rules.ts';
import { refusedPath, SandboxedRequest } from './sandboxed.ts';

export type { PathContext } from './paths.ts';
export { ruleSchema } from './rules.ts';

export interface Policy {
  mode: PermissionMode;
  allow: string[];
  deny: string[];
  /** The rules that "always allow" answers have stored. */
  remembered: string[];
  /** The run's checks and set-up lines. */
  projectCommands: string[];
  /** Whether the agent may change files. False for the lead and for reviewers. */
  edits: boolean;
  /** Whether the agent works in a folder with others, where its locks follow from the writes that the policy sees. */
  sharesFolder?: boolean;
}

export interface Judgement {
  verdict: 'allow' | 'deny' | 'ask';
  by: 'deny-rule' | 'allow-rule' | 'remembered' | 'mode' | 'role' | 'sandbox';
  /** A short sentence, for the agent and the person. */
  why: string;
  /** With the verdict `ask`, the rules that would allow the same request in any worktree. Empty if no rule can. */
  remember: string[];
  /** The paths or globs in the worktree that the request is known to write. */
  writes: string[];
}

type Decision = Pick<Judgement, 'verdict' | 'by' | 'why'> & { remember?: string[] };

/** The whole command line, with its folder, as a `line:` rule names it. */
function lineOf(request: PermissionRequest, context: PathContext): string | undefined {
  const command = request.kind === 'execute' && request.command?.trim();
  if (!command) return undefined;
  const folder = folderOf(request, context);
  return withWorktreeVariable(
    folder === context.root ? command : `cd ${quoteWords([withWorktreeVariable(folder, context)])} && ${command}`,
    context,
  );
}

/**
 * Removes the actions that the project's own checks and set-up perform, whether the request is exactly one of those
 * commands or has one as a part.
 */
function withoutProjectCommands(
  actions: Action[],
  line: string | undefined,
  { projectCommands }: Policy,
  context: PathContext,
): Action[] {
  if (line === undefined) return actions;
  if (projectCommands.some((command) => withWorktreeVariable(command.trim(), context) === line)) return [];
  const rules = projectCommands
    .flatMap((command) => actionsOf({ kind: 'execute', title: command, paths: [], command }, context))
    .flatMap((action) => (action.kind === 'run' ? (ruleFor(action, context) ?? []) : []))
    .map(parseRule);
  return actions.filter((action) => !rules.some((rule) => grants(rule, action, context)));
}

const isChange = (action: Action) =>
  action.kind === 'write' ||
  (action.kind === 'run' && (action.classification.category === 'change' || action.classification.changes === true));

type ReasonToAsk = (action: Action) => string | undefined;

/**
 * Picks the test of ordinary work. A sandbox leaves the worktree writable, so it can't stand in for the policy where the
 * agent may change nothing there, or only the files that others have not locked.
 */
function reasonToAskFor(actions: Action[], policy: Policy, context: PathContext): ReasonToAsk {
  if (!context.sandbox || policy.mode !== 'workspace' || !policy.edits || policy.sharesFolder) return reasonToAsk;
  const request = new SandboxedRequest(actions, policy.deny.map(parseRule), context, context.sandbox);
  return (action) => request.reasonToAsk(action);
}

/** The actions that a person must approve in this mode, unless a rule allows them. */
function needingApproval(
  actions: Action[],
  untrusted: Action[],
  request: PermissionRequest,
  { mode, deny }: Policy,
  whyAsk: ReasonToAsk,
): Action[] {
  // With other settings a CLI might stop asking, and then the deny rules would not hold.
  if (mode === 'all') return deny.length > 0 ? untrusted.filter(changesAgentSettings) : [];
  if (mode === 'workspace') return untrusted.filter((action) => whyAsk(action) !== undefined);
  const open = actions.filter((action) => action.kind !== 'read' && action.kind !== 'neutral');
  return open.length === 0 && request.kind === 'execute' ? [{ kind: 'unusual', why: ASKS_ALWAYS }] : open;
}

const ASKS_ALWAYS = 'Every edit and command needs approval in this project.';

/** The rules to store if the person answers "always allow": one for each action, or else one for the whole line. */
function rulesToRemember(open: Action[], line: string | undefined, context: PathContext): string[] {
  const parts = open.map((action) => {
    const rule = ruleFor(action, context);
    return rule !== undefined && rule.length <= MAX_RULE_LENGTH && grants(parseRule(rule), action, context)
      ? rule
      : undefined;
  });
  const rules = [...new Set(parts.filter((rule) => rule !== undefined))];
  if (!parts.includes(undefined) && rules.join('').length <= 4 * MAX_RULE_LENGTH) return rules;
  return line !== undefined && `line:${line}`.length <= MAX_RULE_LENGTH ? [`line:${line}`] : [];
}

/** A request as the rules see it. */
interface Subject {
  actions: Action[];
  /** The whole command line, for `line:` rules. Absent unless the request is a command. */
  line?: string;
  context: PathContext;
}

const matchesLine = (rule: Rule, { line }: Subject) => rule.kind === 'line' && rule.pattern === line;

/** The first deny rule that certainly applies, or else the first that may apply. */
function findDenyRule(deny: string[], subject: Subject): { certain?: Rule; possible?: Rule } {
  let possible: Rule | undefined;
  for (const rule of deny.map(parseRule)) {
    const answers = subject.actions.map((action) => denies(rule, action, subject.context));
    if (matchesLine(rule, subject) || answers.includes(true)) return { certain: rule };
    if (answers.includes('maybe')) possible ??= rule;
  }
  return { possible };
}

function allowedByMode(request: PermissionRequest, mode: PermissionMode): Decision {
  if (mode === 'all') return { verdict: 'allow', by: 'mode', why: 'All that is not denied is allowed.' };
  const why = request.kind === 'read' ? 'Reading is allowed.' : 'This is ordinary work in the worktree.';
  return { verdict: 'allow', by: 'mode', why };
}

/** Allows the request if the allow rules and remembered rules together cover all its actions, and otherwise asks. */
function applyAllowRules(policy: Policy, subject: Subject, whyAsk: ReasonToAsk): Decision {
  const { line, context } = subject;
  let open = subject.actions;
  const sources = [
    ['allow-rule', policy.allow],
    ['remembered', policy.remembered],
  ] as const;
  for (const [by, rules] of sources) {
    for (const rule of rules.map(parseRule)) {
      open = matchesLine(rule, subject) ? [] : open.filter((action) => !grants(rule, action, context));
      if (open.length === 0) return { verdict: 'allow', by, why: `The rule ${asInlineCode([rule.text])} allows this.` };
    }
  }
  const why = open.map(whyAsk).find(Boolean) ?? ASKS_ALWAYS;
  return { verdict: 'ask', by: 'mode', why, remember: rulesToRemember(open, line, context) };
}

function decide(request: PermissionRequest, actions: Action[], policy: Policy, context: PathContext): Decision {
  const line = lineOf(request, context);
  const { certain, possible } = findDenyRule(policy.deny, { actions, line, context });
  if (certain)
    return { verdict: 'deny', by: 'deny-rule', why: `The deny rule ${asInlineCode([certain.text])} forbids this.` };

  const untrusted = withoutProjectCommands(actions, line, policy, context);
  if (!policy.edits && (request.kind === 'edit' || untrusted.some(isChange))) {
    return { verdict: 'deny', by: 'role', why: 'This role reads and runs checks, but changes no files.' };
  }

  // No answer of a person's could make such a write succeed.
  const refused = policy.mode !== 'all' && context.sandbox && refusedPath(untrusted, context.sandbox);
  if (refused) {
    const why = `The sandbox refuses writes to ${asInlineCode([refused])}. Only the user can allow a path, with \`sandbox.write\` in their configuration.`;
    return { verdict: 'deny', by: 'sandbox', why };
  }

  // If a deny rule may apply, a person decides and no allow rule counts. Only the project's own commands are exempt.
  if (possible && untrusted.length > 0) {
    const why = `It can't be told beforehand whether the deny rule ${asInlineCode([possible.text])} applies. Spell the command out.`;
    return { verdict: 'ask', by: 'deny-rule', why };
  }

  const whyAsk = reasonToAskFor(actions, policy, context);
  const open = needingApproval(actions, untrusted, request, policy, whyAsk);
  if (open.length === 0) return allowedByMode(request, policy.mode);
  return applyAllowRules(policy, { actions: open, line, context }, whyAsk);
}

function judgement(request: PermissionRequest, actions: Action[], policy: Policy, context: PathContext): Judgement {
  const writes = actions.flatMap((action) => (action.kind === 'write' ? (action.target?.relative ?? []) : []));
  return { remember: [], ...decide(request, actions, policy, context), writes: [...new Set(writes)] };
}

/**
 * Decides on a request. Deny rules are applied first, then the role, the mode and the allow rules. A person is asked
 * about whatever remains.
 */
export function judge(request: PermissionRequest, policy: Policy, context: PathContext): Judgement {
  try {
    const budgeted = withPathBudget(context);
    return judgement(request, actionsOf(request, budgeted), policy, budgeted);
  } catch (error) {
    if (!(error instanceof PathBudgetExceeded)) throw error;
    return judgement(
      request,
      [{ kind: 'unclear', why: 'Its paths are too many or too deep to check.' }],
      policy,
      context,
    );
  }
}
