import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Git, userEnv } from '../git/git.ts';

export const DEMO_TASK = 'Add discount codes and sales tax to the shopping cart, print a receipt, and document it all.';

/** Given this task, the scripted lead asks the user one question before it plans. */
export const DEMO_TASK_WITH_QUESTION = `${DEMO_TASK} Ask me when tax is due.`;

const FILES = {
  'package.json': `${JSON.stringify({ name: 'cart', type: 'module', private: true, scripts: { test: 'node --test' } }, null, 2)}\n`,
  'README.md': '# Cart\n\nA small shopping cart. All amounts are whole cents.\n',
  'src/index.js': "// Exports subtotal.\nexport { subtotal } from './cart.js';\n",
  'src/cart.js': `/** The sum of all lines, in cents. */
export function subtotal(lines) {
  return lines.reduce((sum, { cents, quantity }) => sum + cents * quantity, 0);
}
`,
  'test/cart.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { subtotal } from '../src/index.js';

test('adds up the lines', () => {
  assert.equal(subtotal([{ name: 'Tea', cents: 450, quantity: 2 }]), 900);
});
`,
};

export function writeFiles(dir: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
}

/**
 * Creates a small git repository and returns its path. It has its own identity, hooks and signing settings, so that the
 * user's git configuration can't break the demo.
 */
export async function createSample(stateDir: string): Promise<string> {
  mkdirSync(join(stateDir, 'demos'), { recursive: true, mode: 0o700 });
  const dir = mkdtempSync(join(stateDir, 'demos', 'cart-'));
  writeFiles(dir, FILES);
  const git = new Git(dir, userEnv());
  await git.run(['init', '--quiet', '--initial-branch=main']);
  const settings = {
    'user.name': 'Flightdeck demo',
    'user.email': 'demo@localhost',
    'commit.gpgSign': 'false',
    'core.autocrlf': 'false',
    'core.hooksPath': join(dir, '.git', 'hooks'),
  };
  for (const setting of Object.entries(settings)) await git.run(['config', ...setting]);
  await git.run(['add', '--all']);
  await git.run(['commit', '--quiet', '--message=Start the cart']);
  return dir;
}
