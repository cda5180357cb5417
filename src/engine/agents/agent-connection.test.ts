import { expect, test } from 'vitest';
import { AgentConnection } from './agent-connection.ts';

test('a command that throws is refused, with the cause', () => {
  const driver = {
    recorder: { run: { kind: { agentsUseCommands: true } } },
    command() {
      throw new RangeError('Maximum call stack size exceeded');
    },
  };
  const link = new AgentConnection(driver, {}, { id: 'lead' }, { textCommands: true });
  expect(link.call('help', {})).toMatchObject({ ok: false, text: expect.stringContaining('Maximum call stack') });
});
