import { z } from 'zod';
import { tomlIn } from '../toml.ts';

/** The names that projects give to the extra or dependency group that holds their test tools, in order of preference. */
const TEST_NAMES = ['test', 'tests', 'testing', 'dev'];

const requirements = z.array(z.string()).catch([]);
const table = z.record(z.string(), z.unknown());
const groupItem = z.union([z.string(), z.object({ 'include-group': z.string() })]);
const pyprojectSchema = z.object({
  'build-system': table.optional().catch(undefined),
  project: z
    .object({
      name: z.string().optional().catch(undefined),
      dependencies: requirements,
      'optional-dependencies': z.record(z.string(), requirements).catch({}),
    })
    .optional()
    .catch(undefined),
  'dependency-groups': z.record(z.string(), z.array(groupItem).catch([])).catch({}),
  tool: z.record(z.string(), table.catch({})).catch({}),
});
export type Pyproject = z.infer<typeof pyprojectSchema>;

export const pyprojectIn = (text: string): Pyproject => pyprojectSchema.parse(tomlIn(text));

/** A distribution's name as installers compare it. */
export const normalizedName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

export const namesPytest = (requirement: string): boolean => /^\s*pytest\b/im.test(requirement);

/** Of several lists of requirements, the one for tests: by its name, and by preference one that has pytest. */
export function testListOf(lists: Record<string, string[]>): string | undefined {
  const named = TEST_NAMES.filter((name) => name in lists);
  return named.find((name) => lists[name]?.some(namesPytest)) ?? named[0];
}

export const extrasOf = ({ project }: Pyproject): Record<string, string[]> => project?.['optional-dependencies'] ?? {};

/** The dependency groups, each with the requirements of those that it includes. */
export function groupsOf({ 'dependency-groups': groups }: Pyproject): Record<string, string[]> {
  function expand(name: string): string[] {
    const found: string[] = [];
    const reached = new Set([name]);
    for (const each of reached) {
      for (const item of Object.hasOwn(groups, each) ? (groups[each] ?? []) : []) {
        if (typeof item === 'string') found.push(item);
        else reached.add(item['include-group']);
      }
    }
    return found;
  }
  return Object.fromEntries(Object.keys(groups).map((name) => [name, expand(name)]));
}

/** All that pyproject.toml says the project and its tests need, less the project itself. */
export function testRequirementsOf(pyproject: Pyproject): string[] {
  const { name = '', dependencies = [] } = pyproject.project ?? {};
  const forTests = [extrasOf(pyproject), groupsOf(pyproject)].flatMap((lists) => lists[testListOf(lists) ?? ''] ?? []);
  const isOther = (requirement: string) =>
    normalizedName(/[\w.-]+/.exec(requirement)?.[0] ?? '') !== normalizedName(name);
  return [...new Set([...dependencies, ...forTests])].filter(isOther);
}
