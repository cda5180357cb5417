import { InputError } from '../../core/base/errors.ts';
import { describeSandbox } from '../../core/base/sandbox.ts';
import { clip, lines, oneLine, paragraphs } from '../../core/base/text.ts';
import { examine, type Health } from '../../engine/doctor.ts';
import type { ProviderHealth } from '../../engine/provider-health.ts';
import { type JsonFlag, note, type Paint, paintFor, printResult, say, stripControls } from '../output.ts';
import { STOP_SIGNALS } from '../signals.ts';
import { describeFinding } from '../views/findings.ts';

const LOOK = {
  signed_in: { mark: '✓', color: 'green', label: 'signed in' },
  installed: { mark: '✓', color: 'green', label: 'sign-in unknown' },
  signed_out: { mark: '✗', color: 'yellow', label: 'signed out' },
  broken: { mark: '✗', color: 'red', label: 'not working' },
  needs_adapter: { mark: '✗', color: 'yellow', label: 'needs its adapter' },
  missing: { mark: '✗', color: 'red', label: 'not found' },
} as const;

const usable = ({ status }: ProviderHealth) => status === 'signed_in' || status === 'installed';
const widest = (texts: (string | undefined)[]) => Math.max(0, ...texts.map((text) => text?.length ?? 0));
const below = (text: string | undefined) => text && stripControls(text).replace(/^/gm, '      ');

function sandboxRow(sandbox: Health['sandbox'], paint: Paint): string {
  const cross = paint(sandbox.stopsRuns ? 'red' : 'yellow', '✗');
  const idle = sandbox.mode === 'off' ? paint('dim', '·') : cross;
  return lines(
    `  ${sandbox.active ? paint('green', '✓') : idle} sandbox  ${describeSandbox(sandbox)}`,
    below(sandbox.problem),
  );
}

function basics({ git, config, sandbox, log }: Health, paint: Paint): string {
  const row = (name: string, fault: string | undefined, detail: string) =>
    lines(
      `  ${fault ? paint('red', '✗') : paint('green', '✓')} ${name}  ${stripControls(detail)}`.trimEnd(),
      below(fault),
    );
  return lines(
    row('git    ', git.fault, git.version ?? ''),
    row('config ', config.fault, config.file),
    ...config.warnings.map((warning) => paint('yellow', below(warning) ?? '')),
    sandboxRow(sandbox, paint),
    `  ${paint('dim', '·')} log      ${stripControls(log.file)}`,
  );
}

function projectRows({ project }: Health, paint: Paint): string[] {
  const { findings, missing, fault } = project;
  if (fault) return [paint('dim', `  ${stripControls(fault.split(/(?<=\.)\s/)[0] ?? '')}`)];
  const hasChecks = findings.some(({ kind }) => kind === 'check');
  return [
    ...findings.map((finding) => `  ${stripControls(describeFinding(finding))}`),
    ...(hasChecks ? [] : [paint('yellow', '  There are no checks. Name yours under `checks`.')]),
    ...missing.map((program) => paint('yellow', `  ${program} is not on the PATH. Install it.`)),
  ];
}

function agentRows(providers: ProviderHealth[], paint: Paint): string[] {
  const shown = providers.map((each) => ({ ...each, version: oneLine(stripControls(each.version ?? ''), 24) }));
  const idWidth = widest(shown.map(({ id }) => id));
  const versionWidth = widest(shown.map(({ version }) => version));
  const labelWidth = widest(shown.map(({ status }) => LOOK[status].label));
  return shown.map(({ id, status, version, path, fault, cure, permissionGap }) => {
    const { mark, color, label } = LOOK[status];
    const cells = [
      `  ${paint(color, mark)} ${stripControls(id).padEnd(idWidth)}`,
      paint(color, path ? label.padEnd(labelWidth) : label),
      path && version.padEnd(versionWidth),
      path && paint('dim', stripControls(path)),
    ];
    return lines(
      cells.filter(Boolean).join('  '),
      fault && paint('dim', below(clip(fault, 400)) ?? ''),
      below(cure),
      permissionGap && paint('dim', below(permissionGap) ?? ''),
    );
  });
}

function verdict({ ok, provider, providers }: Health, paint: Paint): string {
  const chosen = providers.find(({ id }) => id === provider);
  const notReady = paint(['bold', 'red'], 'Not ready.');
  if (!chosen)
    return `${notReady} Install an agent and sign in. To see a scripted crew with no account: flightdeck demo`;
  const model = chosen.model && chosen.model !== 'default' ? ` (${oneLine(stripControls(chosen.model), 60)})` : '';
  if (ok) return `${paint(['bold', 'green'], 'Ready.')} Runs use ${stripControls(chosen.id)}${model}.`;
  if (usable(chosen)) return `${notReady} Mend the set-up, as above.`;
  const other = providers.find(usable)?.id;
  const instead = other ? `, or set provider.id to ${other}` : '';
  return `${notReady} ${stripControls(`Runs use ${chosen.id}: mend it as above${instead}.`)}`;
}

function describe(health: Health, paint: Paint): string {
  // A preset that nobody asked for is an offer, not a fault.
  const offers = health.providers.filter(({ id, status }) => status === 'missing' && id !== health.provider);
  const present = health.providers.filter((each) => !offers.includes(each));
  const width = widest(offers.map(({ id }) => id));
  return paragraphs(
    lines(paint('bold', 'Set-up'), basics(health, paint)),
    !health.git.fault && lines(paint('bold', 'Project'), ...projectRows(health, paint)),
    present.length > 0 && lines(paint('bold', 'Agents'), ...agentRows(present, paint)),
    offers.length > 0 &&
      lines(
        paint('bold', 'Not installed'),
        ...offers.map(({ id, cure = '' }) => `  ${paint('dim', '·')} ${stripControls(`${id.padEnd(width)}  ${cure}`)}`),
      ),
    verdict(health, paint),
  );
}

export async function doctor(flags: JsonFlag & { timeout: string }): Promise<number> {
  const seconds = Number(flags.timeout);
  if (!(seconds > 0 && seconds <= 3600)) {
    throw new InputError(`--timeout takes a number of seconds, up to 3600, not "${flags.timeout}".`);
  }
  // Agents have process groups of their own, so a signal to us does not reach them.
  const control = new AbortController();
  for (const name of STOP_SIGNALS) process.on(name, () => control.abort());
  const { signal } = control;
  if (process.stderr.isTTY) note('Asking each installed agent…\n');
  const health = await examine({ env: process.env, projectDir: process.cwd(), limitMs: seconds * 1000, signal });
  if (flags.json) printResult(flags, health, '');
  else if (!signal.aborted) say(describe(health, paintFor(process.stdout)));
  if (signal.aborted) return 130;
  return health.ok ? 0 : 1;
}
