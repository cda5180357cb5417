import { InputError } from '../core/base/errors.ts';

/** An npm package that speaks ACP for a CLI which does not. Flightdeck can install it, to drive the user's own CLI. */
export interface Adapter {
  package: string;
  version: string;
  /** The script that Node runs, as a path within the package. */
  script: string;
  cli: {
    command: string;
    /** The variable that gives the adapter the CLI's path. */
    variable: string;
    /** The version that the adapter was tested with. */
    tested: string;
    login: string;
  };
}

/** What a person is asked to agree to before an adapter is installed. */
export interface AdapterOffer {
  provider: string;
  /** The provider's name. */
  name: string;
  adapter: Adapter;
  /** Where it would be installed. */
  folder: string;
}

export const packageSpec = (adapter: Adapter): string => `${adapter.package}@${adapter.version}`;

export const installCommand = (provider: string): string => `flightdeck install ${provider}`;

export const describeOffer = ({ name, adapter, folder }: AdapterOffer): string =>
  `${name} is installed, and Flightdeck needs an adapter to talk to it.\n` +
  `npm will download ${packageSpec(adapter)} into ${folder}.`;

/** The provider's own CLI is there, and only its adapter is missing. */
export class AdapterMissing extends InputError {
  readonly offer: AdapterOffer;

  constructor(offer: AdapterOffer) {
    super(`${offer.name} was found, but its adapter is missing. Install that with: ${installCommand(offer.provider)}`);
    this.offer = offer;
  }
}
