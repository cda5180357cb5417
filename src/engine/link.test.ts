import { expect, test } from 'vitest';
import { Link } from './link.ts';

test('a command that throws is refused, with the cause', () => {
  const driver = {
    ledger: { run: {} },
    command() {
      throw new RangeError('Maximum call stack size exceeded');
    },
  };
  const link = new Link(driver, {}, { id: 'lead' }, { textCommands: true });
  expect(link.call('help', {})).toMatchObject({ ok: false, text: expect.stringContaining('Maximum call stack') });
});
