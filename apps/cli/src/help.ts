/** What `--help` says of all commands at once. `npm run docs` makes the reference from it. */

/** Joins the lines of each paragraph, since the help is wrapped to the terminal. */
export const unwrapped = (text: string): string => text.trim().replace(/(?<!\n)\n(?!\n)/g, ' ');

export const OVERVIEW = `
Results go to standard output. Progress, errors, and whatever a recipe or a reward file logs go to standard error.
Control characters in a model's or a file's text are printed as escapes, and --json keeps the exact text.

A model is a Hugging Face folder with safetensors weights, a PEFT adapter's folder, a name on the hub such as
\`owner/name\` or \`owner/name@revision\`, or a run folder. A folder comes before a hub model of the same name. A run
folder stands for its final model, or for the one that --checkpoint names.

The first Ctrl-C saves the steps that have finished, and stops. A second ends the process at once, and the run then
resumes from its last checkpoint.`;

type Rows = readonly (readonly [name: string, meaning: string])[];

export const EXIT_CODES: Rows = [
  ['0', 'Done'],
  ['1', 'A failure that is no mistake in the input'],
  ['2', 'A mistake in an argument, recipe, file or model. The message names the place'],
  ['130, 143', 'Stopped by Ctrl-C, or by SIGTERM'],
];

export const VARIABLES: Rows = [
  ['HF_HOME', "Holds the hub's cache and login, shared with Python's tools. By default ~/.cache/huggingface"],
  ['HF_HUB_CACHE', 'The cache of hub models and data sets. By default $HF_HOME/hub'],
  ['HF_TOKEN', 'The login for private and gated models, and for push. It is sent only to the endpoint'],
  ['HF_TOKEN_PATH', "The token's file, if HF_TOKEN is not set. By default $HF_HOME/token"],
  ['HF_HUB_DISABLE_IMPLICIT_TOKEN', 'With 1, no token is sent'],
  ['HF_ENDPOINT', 'A mirror of the hub'],
  ['HF_HUB_OFFLINE', 'With 1, nothing is downloaded, and what is not cached is an error'],
  ['HF_HUB_ETAG_TIMEOUT', 'Seconds of silence after which a question to the hub is asked again. By default 60'],
  ['HF_HUB_DOWNLOAD_TIMEOUT', 'The same for a download'],
  ['HTTPS_PROXY, HTTP_PROXY, ALL_PROXY', 'The proxy for the hub, except for hosts in NO_PROXY'],
  ['XDG_CACHE_HOME', "Replaces ~/.cache, which also holds the built-in recipes' files and downloaded images"],
  ['MLFLOW_TRACKING_URI', 'The MLflow server, for a recipe that has the key mlflow'],
  ['MLFLOW_TRACKING_USERNAME', 'Its login, with MLFLOW_TRACKING_PASSWORD. It is never stored'],
  ['MLFLOW_TRACKING_TOKEN', 'Its bearer token, where there is no such login. It is never stored'],
  ['MLFLOW_EXPERIMENT_NAME', 'The experiment, unless the recipe names one. By default temperkit'],
  ['E2B_API_KEY', 'The key for the e2b sandbox'],
  ['E2B_API_URL, E2B_SANDBOX_URL', "A server of your own in place of E2B's, and where its commands go"],
  ['CHROME_PATH', 'The browser that checks web pages. By default Chromium or Chrome on the PATH'],
  ['TEMPERKIT_CLUSTER', "The server that joins a run and its workers, in place of run's and worker's --cluster"],
  ['TEMPERKIT_ISA', "The kernels' instruction set, such as avx2 or baseline. By default the fastest"],
  ['TEMPERKIT_ADDON, TEMPERKIT_CUDA_ADDON', 'Another build of the native addon, or of the CUDA device'],
];
