/**
 * A piece of an agent's transcript. `item` is unique for that agent, across restarts.
 * Pieces of text with the same item are appended; a tool call replaces its earlier state.
 */
export type TranscriptPiece =
  | { item: string; kind: 'prompt' | 'reply' | 'thought'; text: string }
  | { item: string; kind: 'tool'; text: string; tool: { kind: string; status: string } };
