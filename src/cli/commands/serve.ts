import { InputError } from '../../core/base/errors.ts';
import { lines } from '../../core/base/text.ts';
import { withClient } from '../client.ts';
import { DEFAULT_HOST, DEFAULT_PORT } from '../default-address.ts';
import { note, say } from '../output.ts';
import { STOP_SIGNALS } from '../signals.ts';

export function serve(flags: { port?: string; host?: string; browser: boolean }): Promise<void> {
  const given = flags.port ?? (process.env.PORT || DEFAULT_PORT);
  const port = /^\d+$/.test(given) ? Number(given) : Number.NaN;
  if (!(port <= 65_535)) throw new InputError(`A port is a number up to 65535, not "${given}". Check --port and PORT.`);
  const stopSignal = new Promise((resolve) => {
    for (const signal of STOP_SIGNALS) process.on(signal, resolve);
  });

  return withClient(
    async (client) => {
      await client.connect();
      const { owner, address } = client;
      owner?.notifier.on('trouble', (text) => note(`Warning: ${text}`));
      const link = `${address?.url}/?${new URLSearchParams({ token: address?.token ?? '' })}`;
      say(`Flightdeck ${owner ? 'is' : `is already running (process ${address?.pid})`} at ${link}`);
      if (flags.browser)
        await (await import('open')).default(link).catch(() => note('Open that address in your browser.'));
      if (!owner) return;
      if (process.env.AUTH?.toLowerCase() === 'none')
        note('Warning: with AUTH=none, whoever reaches this port can run commands as you.');
      await owner.engine.serve();
      await stopSignal;
      const unfinished = await owner.engine.shutDown();
      if (unfinished.length === 0) return;
      const commands = unfinished.map((id) => `  flightdeck resume ${id}`);
      note(lines('All work is saved. Its runs go on when the server starts again, or with:', ...commands));
    },
    { port, host: flags.host ?? (process.env.HOST || DEFAULT_HOST) },
  );
}
