import { mkdtemp, open, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { matchesWildcards } from '../core/base/wildcards.ts';
import type { Processes } from '../processes/processes.ts';
import type { OrderedRules, Provider } from '../protocol/provider.ts';
import type { AgentSpec } from './agent.ts';
import { describeExit, describeProblem, launch } from './launch.ts';

// In OpenCode the last permission rule that matches wins. A plain "ask" of ours would cancel the user's deny rules if it
// came last, and be cancelled by their allow rules if it came first. So we read their rules, and repeat them, tightened,
// at the very end.

const PRINT_MS = 60_000;

/** For each permission, one action, or an action for each pattern. */
const rulesSchema = z.record(z.string(), z.union([z.string(), z.record(z.string(), z.string())])).default({});
const configSchema = z.object({
  permission: rulesSchema,
  agent: z.record(z.string(), z.object({ permission: rulesSchema })).default({}),
  default_agent: z.string().default('build'),
});
type Rules = z.infer<typeof rulesSchema>;

/** The rules for one permission, in order: all is asked, except what the user's own rules come to deny. */
function askUnlessDenied(permission: string, layers: Rules[]): Record<string, string> {
  const actions = new Map([['*', 'ask']]);
  const own = layers.flatMap((layer) => Object.entries(layer)).filter(([name]) => matchesWildcards(name, permission));
  for (const [, rule] of own) {
    for (const [pattern, action] of Object.entries(typeof rule === 'string' ? { '*': rule } : rule)) {
      // A pattern that comes again must move to the end.
      actions.delete(pattern);
      actions.set(pattern, action === 'deny' ? 'deny' : 'ask');
    }
  }
  return Object.fromEntries(actions);
}

/** What to merge over a configuration so that none of its agents gets more than `atMost`, and their denials hold. */
export function tightenedRules(printed: unknown, atMost: OrderedRules['atMost']): Record<string, unknown> {
  const config = configSchema.parse(printed);
  const rulesOf = (agent: string) =>
    Object.entries(atMost).map(([permission, most]) => [
      // An agent's rules come after the general ones, and a new key comes after those that it has. `bas?` is such a key.
      `${permission.slice(0, -1)}?`,
      most === 'deny' ? most : askUnlessDenied(permission, [config.permission, config.agent[agent]?.permission ?? {}]),
    ]);
  const agents = [config.default_agent, ...Object.keys(config.agent)];
  return { agent: Object.fromEntries(agents.map((name) => [name, { permission: Object.fromEntries(rulesOf(name)) }])) };
}

/** Runs the CLI in the agent's folder. Its output goes to a file, since OpenCode exits before a full pipe has drained. */
async function outputOf(spec: AgentSpec, args: string[], processes: Processes, signal: AbortSignal) {
  const dir = await mkdtemp(join(tmpdir(), 'flightdeck-rules-'));
  const path = join(dir, 'output');
  const file = await open(path, 'w', 0o600);
  try {
    signal.throwIfAborted();
    const { child, ended, stderr } = launch(
      spec.provider,
      args,
      { ...spec, stdio: ['pipe', file.fd, 'pipe'] },
      processes,
    );
    const timer = setTimeout(child.stop, PRINT_MS);
    signal.addEventListener('abort', child.stop);
    child.stdin.end();
    child.stdout.resume();
    const exit = await ended;
    clearTimeout(timer);
    signal.removeEventListener('abort', child.stop);
    await child.stop();
    signal.throwIfAborted();
    return { output: await readFile(path, 'utf8'), exit, stderr };
  } finally {
    await file.close();
    await rm(dir, { recursive: true, force: true });
  }
}

/** The output may hold keys, so no message quotes it. */
async function printedConfig(spec: AgentSpec, args: string[], processes: Processes, signal: AbortSignal) {
  const { output, exit, stderr } = await outputOf(spec, args, processes, signal);
  try {
    // A plugin may print lines of its own before and after.
    return configSchema.parse(JSON.parse(/^\{$.*^\}$/ms.exec(output)?.[0] ?? output));
  } catch {
    const what = `did not show its permission rules: \`${args.join(' ')}\` ${describeExit(exit)} and printed no configuration`;
    throw new Error(describeProblem(spec.provider, what, stderr()));
  }
}

/**
 * The provider, set to start with its own rules tightened. If the user's `args` lack the subcommand, there is no telling
 * how to ask for the rules, and they are replaced.
 */
export async function withTightenedRules(
  spec: AgentSpec,
  { printArgs, subcommand, variable, atMost }: OrderedRules,
  processes: Processes,
  signal: AbortSignal,
): Promise<Provider> {
  const { provider } = spec;
  const at = provider.args.indexOf(subcommand);
  const config =
    at < 0 ? {} : await printedConfig(spec, [...provider.args.slice(0, at), ...printArgs], processes, signal);
  return { ...provider, jsonEnv: { ...provider.jsonEnv, [variable]: tightenedRules(config, atMost) } };
}
