import { z } from 'zod';
import { setup } from '../finding.ts';
import type { Folder } from '../folder.ts';
import { extrasOf, type Pyproject, testListOf } from '../python/pyproject.ts';
import type { Installer } from './pip.ts';

const settingsSchema = z.object({
  extras: z.record(z.string(), z.array(z.string())).catch({}),
  group: z
    .record(
      z.string(),
      z.object({ optional: z.boolean().catch(false), dependencies: z.record(z.string(), z.unknown()).catch({}) }),
    )
    .catch({}),
});

export function poetry({ has }: Folder, pyproject: Pyproject): Installer | undefined {
  if (!has('poetry.lock') && !pyproject.tool.poetry) return undefined;
  const settings = settingsSchema.parse(pyproject.tool.poetry ?? {});
  const groups = Object.entries(settings.group).map(([name, group]) => [name, Object.keys(group.dependencies)]);
  const group = testListOf(Object.fromEntries(groups));
  const extra = testListOf({ ...settings.extras, ...extrasOf(pyproject) });
  const words = [
    'poetry install --no-interaction',
    group && settings.group[group]?.optional && `--with ${group}`,
    extra && `--extras ${extra}`,
  ];
  const reason = has('poetry.lock') ? 'poetry.lock' : 'the Poetry settings in pyproject.toml';
  return { setups: [setup(words.filter(Boolean).join(' '), reason)], pytest: 'poetry run pytest' };
}
