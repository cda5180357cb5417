/**
 * A piece of an agent's transcript. `item` is unique for that agent, across restarts.
 * Pieces of text with the same item are appended; a tool call replaces its earlier state.
 * `refusedWrite` marks a call whose output reads like a write that a sandbox has refused.
 */
export type TranscriptPiece =
  | { item: string; kind: 'prompt' | 'reply' | 'thought'; text: string }
  | { item: string; kind: 'tool'; text: string; tool: { kind: string; status: string }; refusedWrite?: boolean };

export const transcriptText = (pieces: TranscriptPiece[]): string =>
  pieces
    .map((piece) =>
      piece.kind === 'tool' ? `[tool, ${piece.tool.status}] ${piece.text}` : `[${piece.kind}]\n${piece.text}`,
    )
    .join('\n\n');
