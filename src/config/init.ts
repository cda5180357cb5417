import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../core/base/errors.ts';
import type { Detected } from '../core/base/outcomes.ts';
import { CONFIG_FILE } from '../core/base/project.ts';

const template = ({
  checks,
  setup,
}: Detected) => `# Flightdeck's settings for this project. Commented values are examples or the defaults.

# Work lands only when all of these pass on the merged tree. Left out, they are detected; [] turns them off.
${checks.length > 0 ? `checks:\n${checks.map((check) => `  - ${JSON.stringify(check)}`).join('\n')}` : '# checks: [npm test]'}

workspace:
  # Runs before each run of the checks, and in each agent's worktree. Left out, it is detected; "" turns it off.
  ${setup ? `setup: ${JSON.stringify(setup)}` : '# setup: npm ci'}
  # For a slow set-up: the files that it depends on. It then runs only when they change, and on the run's final tip.
  # setupInputs: [package.json, package-lock.json]
  # Starts the dev server for the app's Try tab, with a free port in PORT. Left out, it is detected.
  # dev: npm run dev
  # Ignored files that worktrees need. They are never committed.
  # copy: [.env]
  # A change to one of these waits for you.
  # protect: [.github/**]

review:
  # The roles that read each task once it has passed the checks; [] turns reviews off.
  # reviewers: [code-reviewer]
  # Who may accept that an old test no longer passes: reviewer, person or off.
  # changedTests: reviewer

limits:
  # parallelTasks: 4
  # Raise it if the checks can run side by side: a bad task is then found sooner.
  # parallelChecks: 1
  # How often a task may be submitted before it fails.
  # attempts: 5

budget:
  # In US dollars for each run. At the limit the crew waits for you.
  # limit: 20

permissions:
  # What agents may never do here. Only your own config file can allow more.
  # deny: [git push]

sandbox:
  # protect or strict. Only your own config file can turn it off, or add paths under write and read.
  # mode: strict
`;

export function writeConfigFile(dir: string, found: Detected): string {
  const file = join(dir, CONFIG_FILE);
  try {
    writeFileSync(file, template(found), { flag: 'wx' });
  } catch (error) {
    const exists = (error as NodeJS.ErrnoException).code === 'EEXIST';
    throw new InputError(exists ? `${file} exists already. Edit it, or remove it first.` : messageOf(error));
  }
  return file;
}
