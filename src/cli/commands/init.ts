import { join, resolve } from 'node:path';
import { detectCommands } from '../../checks/detect.ts';
import { writeConfigFile } from '../../config/init.ts';
import { lines } from '../../core/text.ts';
import { openRepository } from '../../git/repository.ts';
import { answer, type JsonFlag } from '../output.ts';

export async function init(flags: JsonFlag & { project: string }): Promise<void> {
  const { project, head } = await openRepository(resolve(flags.project));
  const found = await detectCommands(project, head);
  const file = writeConfigFile(join(project.root, project.subdir), found);
  const text = lines(
    `Wrote ${file}`,
    found.checks.length > 0 ? `Checks: ${found.checks.join(', ')}` : 'No checks were found. Name yours under `checks`.',
    found.setup && `Set-up: ${found.setup}`,
  );
  answer(flags, { file, ...found }, text);
}
