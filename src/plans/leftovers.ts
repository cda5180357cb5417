import { oneLine } from '../core/base/text.ts';
import { Ids } from './dependencies.ts';
import { isLabel } from './labels.ts';
import { bodyOf, nameOf } from './prd-markdown.ts';
import { plain, type Row } from './rows.ts';
import type { Section } from './section.ts';
import type { ReadStory } from './story.ts';

const NEED = /^(?:[^:]{1,40}: )?(\S+) (?:\([^()]*\) )?(?:depends on|requires|is blocked by):? (.*)/i;

/** Names what looks like a story, its criteria or a dependency, and was not read as one. */
export function leftovers(rows: Row[], sections: Section[], stories: ReadStory[]): string[] {
  if (sections.length === 0) return [];
  const inside = new Set(sections.flatMap(({ head, body }) => [head, ...body]));
  const ids = new Ids(stories.map(({ id }) => id));
  const heads = sections.flatMap(({ head }) => (head.kind === 'heading' ? [head] : []));
  const families = new Set(heads.map(nameOf).flatMap((name) => (name?.kind === 'code' ? [name.family] : [])));
  const levels = new Set(heads.map(({ depth }) => depth));

  function strayStory(row: Row): string | undefined {
    const heading = row.kind === 'heading';
    if (heading ? inside.has(row) : !/^\s*(?:#|\*\*)/.test(row.source)) return undefined;
    const name = nameOf({ ...row, text: heading ? row.text : row.source });
    const like = name && (families.has(name.family) || (heading && levels.has(row.depth) && name.kind === 'code'));
    const among =
      heading && levels.has(row.depth) && row.line > (heads[0]?.line ?? 0) && row.line < (heads.at(-1)?.line ?? 0);
    const body = heading ? bodyOf(rows, row) : [];
    if (body.some((each) => inside.has(each) || isLabel(each, 'criteria'))) return undefined;
    if (like ? stories.some(({ id }) => id === name.id) : !(among && body.some(({ box }) => box))) return undefined;
    const why =
      row.kind === 'verbatim' ? 'is in a code block or a comment' : heading ? 'is only background' : 'is no heading';
    return `"${oneLine(plain(row.source), 100)}" ${why}, and is not run as a story.`;
  }

  function strayNeed(row: Row): string | undefined {
    const [, who = '', what = ''] = NEED.exec(plain(row.text)) ?? [];
    const id = /\D/.test(who) ? ids.find(who) : undefined;
    const story = id && stories.find((each) => each.id === id);
    const missed = story && ids.read(what, id).ids.find((other) => ids.find(other) && !story.dependsOn.includes(other));
    return missed && `that ${id} needs ${missed} is not enforced. Put "Depends on: ${missed}" under ${id}.`;
  }

  return rows.flatMap((row) => {
    const text =
      !inside.has(row) && isLabel(row, 'criteria')
        ? "these criteria are under no story's heading, so they are only background."
        : (strayStory(row) ?? strayNeed(row));
    return text ? [`Line ${row.line}: ${text}`] : [];
  });
}
