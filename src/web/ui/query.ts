import { useSearchParams } from 'wouter';

/**
 * The query of the page's address, and a function that changes some of its parameters and keeps the rest. An empty value
 * removes its parameter. With `replace`, the change is no step for the browser's Back.
 */
export function useQuery() {
  const [query, setQuery] = useSearchParams();
  const change = (changes: Record<string, string>, options?: { replace: boolean }) =>
    setQuery((old) => Object.entries({ ...Object.fromEntries(old), ...changes }).filter(([, value]) => value), options);
  return [query, change] as const;
}
