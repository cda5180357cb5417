import { randomInt } from 'node:crypto';

/** Characters that are easily confused, such as `l` and `1`, are left out. */
const ID_LETTERS = 'abcdefghjkmnpqrstuvwxyz';
const ID_CHARACTERS = `${ID_LETTERS}23456789`;

const randomOf = (characters: string) => characters.charAt(randomInt(characters.length));

/** Starts with a letter, so that nothing takes it for a number. */
export const newRunId = () => randomOf(ID_LETTERS) + Array.from({ length: 5 }, () => randomOf(ID_CHARACTERS)).join('');
