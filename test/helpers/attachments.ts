import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const SCREENSHOT = fileURLToPath(new URL('../../docs/images/app.png', import.meta.url));
export const PNG = readFileSync(SCREENSHOT);

/** A request that is too long to be quoted whole. Only its file has the word "Marmalade". */
export const LONG_REQUEST = `Build the sample.\n${'Filler.\n'.repeat(2500)}Marmalade.\n${'Filler.\n'.repeat(2500)}Never change the API.`;

/** The path that a prompt gives for the attachment of that name. */
export const pathIn = (text, name) => new RegExp(`"(/[^"]*/${name})"`).exec(text)?.[1];

export const upload = (world, name, body) =>
  world.api(`/attachments?${new URLSearchParams({ name })}`, undefined, { method: 'POST', body });

/** Has the scripted agents declare these `promptCapabilities`. */
export function accepting(crew, promptCapabilities) {
  crew.answers.initialize = (_params, _peer, usual) => {
    const answer = usual();
    return { ...answer, agentCapabilities: { ...answer.agentCapabilities, promptCapabilities } };
  };
}
