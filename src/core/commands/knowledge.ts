import { z } from 'zod';
import { USER } from '../base/roles.ts';
import { quote } from '../base/text.ts';
import { quoteKnowledge } from '../prompts/background.ts';
import { command, done, line, refuse } from './command.ts';

export const noteFields = { key: z.string().trim().min(1).max(200), content: z.string().trim().min(1).max(16_000) };

export const knowledgeCommands = [
  command({
    name: 'remember',
    description: 'Stores a note for later runs in this project. One with the same key is replaced.',
    who: 'anyone',
    fields: noteFields,
    decide(note, { run, by, library }) {
      if (library.isPinned(note.key)) refuse('The user has pinned a note with that key. Choose another key.');
      if (by !== USER && library.isByUser(note.key))
        refuse('The user has written a note with that key. Choose another key.');
      return done('Stored.', { type: 'knowledge.noted', ...note, kind: 'note', source: `${by} in run ${run.id}` });
    },
  }),

  command({
    name: 'recall',
    description: "Searches the project's stored notes, decisions and lessons.",
    who: 'anyone',
    fields: { query: z.string().min(1).max(4000) },
    decide({ query }, { library }) {
      const found = library.recall(query);
      return done(found.length > 0 ? quoteKnowledge(found, 32_000) : 'Nothing is stored about that.');
    },
  }),

  command({
    name: 'skill',
    description: "Gives the text of one of the project's skills.",
    who: 'anyone',
    fields: { name: line },
    decide: ({ name }, { library }) =>
      done(quote(`the skill ${name}`, library.skill(name) ?? refuse(`There is no skill "${name}" in .github/skills.`))),
  }),
];
