import { join, resolve } from 'node:path';
import { detectCommands } from '../../checks/detect.ts';
import { writeConfigFile } from '../../config/init.ts';
import { lines } from '../../core/base/text.ts';
import { openRepository } from '../../git/repository.ts';
import { type JsonFlag, printResult } from '../output.ts';
import { describeFinding } from '../views/findings.ts';

export async function init(flags: JsonFlag & { project: string }): Promise<void> {
  const { project, head } = await openRepository(resolve(flags.project));
  const found = await detectCommands(project, head);
  const file = writeConfigFile(join(project.root, project.subdir), found);
  const text = lines(
    `Wrote ${file}`,
    ...found.findings.map(describeFinding),
    found.checks.length === 0 && 'No checks were found. Name yours under `checks`.',
  );
  printResult(flags, { file, ...found }, text);
}
