import { useEffect, useRef } from 'react';

/** Returns a function that says whether the component is still on the page, for use once a request has ended. */
export function useIsMounted(): () => boolean {
  const isMounted = useRef(false);
  useEffect(() => {
    isMounted.current = true;
    return () => {
      isMounted.current = false;
    };
  }, []);
  return () => isMounted.current;
}
