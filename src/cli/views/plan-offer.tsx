import { Box, Text, useInput } from 'ink';

/** Counts down to the start of a plan that has been printed above. Any key makes it wait. */
export function PlanOffer({ startsAt, hold }: { startsAt: number; hold(): void }) {
  useInput((input, key) => (key.ctrl && input === 'c') || hold());
  const seconds = Math.max(0, Math.ceil((startsAt - Date.now()) / 1000));
  return (
    <Box borderStyle="round" borderColor="cyan" paddingX={1}>
      <Text>
        The plan above starts in <Text bold>{seconds} s</Text>. Press any key to review it first.
      </Text>
    </Box>
  );
}
