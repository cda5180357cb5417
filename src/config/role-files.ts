import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError, messageOf } from '../core/base/errors.ts';
import { type CustomRole, roleSchema } from '../core/base/roles.ts';
import { oneLine } from '../core/base/text.ts';
import { readFrontMatter } from './front-matter.ts';

/** Every role is listed in the lead's prompt, so their number is limited. */
const MAX_ROLES = 500;

function readRole(dir: string, file: string): CustomRole {
  try {
    const { fields, body } = readFrontMatter(join(dir, file));
    const id = String(fields.id ?? file.replace(/(\.agent)?\.md$/i, ''));
    return roleSchema.parse({
      ...fields,
      id: id.toLowerCase().replace(/[\s_]+/g, '-'),
      name: fields.name ?? id,
      description: typeof fields.description === 'string' ? oneLine(fields.description, 200) : undefined,
      color: fields.color ?? fields.colour,
      defaultModel: fields.defaultmodel ?? fields.model,
      systemPrompt: body,
    });
  } catch (error) {
    const why = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new InputError(`Could not read the role in ${join(dir, file)}: ${oneLine(why, 400)}`);
  }
}

/** The roles in a folder of Markdown files. */
export function readRoleFiles(dir: string): CustomRole[] {
  const files = (existsSync(dir) ? readdirSync(dir).sort() : []).filter((file) =>
    /^(?!\.|readme\.).*\.md$/i.test(file),
  );
  if (files.length > MAX_ROLES)
    throw new InputError(`${dir} has ${files.length} roles, and may have ${MAX_ROLES} at most.`);
  return files.map((file) => readRole(dir, file));
}
