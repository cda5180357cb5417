import { createInterface } from 'node:readline/promises';
import { adapterOf, installAdapter } from '../../engine/adapters.ts';
import { type Adapter, type AdapterMissing, describeOffer, packageSpec } from '../../protocol/adapter.ts';
import { type JsonFlag, note, printResult } from '../output.ts';
import { interruptible } from '../signals.ts';

const NOT_INSTALLED = 'Stopped. The adapter was not installed.';

function installAloud(adapter: Adapter) {
  note(`Installing ${packageSpec(adapter)}…`);
  return interruptible(NOT_INSTALLED, (signal) => installAdapter(adapter, process.env, signal));
}

/** Enter means yes, and the end of input means no. */
function confirm(question: string, signal: AbortSignal): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // While it reads a line, the terminal does not turn Ctrl-C into a signal.
  terminal.on('SIGINT', () => process.emit('SIGINT'));
  return new Promise<boolean>((resolve, reject) => {
    terminal.on('close', () => resolve(false));
    terminal
      .question(`${question} [Y/n] `, { signal })
      .then((answer) => resolve(/^(y|yes)?$/i.test(answer.trim())), reject);
  }).finally(() => terminal.close());
}

/** Installs the missing adapter if a flag or the person at the terminal agrees. Otherwise it throws `missing` again. */
export async function offerAdapter(missing: AdapterMissing, agreed: boolean): Promise<void> {
  const canAsk = process.stdin.isTTY && process.stderr.isTTY && !process.env.CI;
  if (!agreed && !canAsk) throw missing;
  note(describeOffer(missing.offer));
  if (!agreed && !(await interruptible(NOT_INSTALLED, (signal) => confirm('Install it?', signal)))) throw missing;
  await installAloud(missing.offer.adapter);
}

export async function install(provider: string, flags: JsonFlag): Promise<void> {
  const result = await installAloud(adapterOf(provider, process.env));
  const where = `${result.changed ? 'Installed' : 'It is already installed'} in ${result.folder}.`;
  printResult(flags, result, `${where} \`flightdeck doctor\` shows whether you are signed in.`);
}
