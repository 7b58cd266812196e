/** What a learner trains on. Rows are plain data, so they cross threads and sockets. */
import type { Media } from './images.ts';

/** The gradient on each trained token's log-probability is given outright. SFT is all ones. */
export interface WeightsObjective {
  kind: 'weights';
  weights: ArrayLike<number>;
  /** The tokens are a demonstration, as in SFT, so a multi-token prediction layer learns them too. */
  supervised?: boolean;
}

/** What holds a policy near the weights that sampled its tokens. */
export interface TrustRegion {
  /** A token whose probability ratio is outside these bounds gives no policy gradient. */
  ratioBounds: readonly [low: number, high: number];
  /** The weight of the squared log-ratio penalty. */
  logRatioPenalty: number;
}

export interface PolicyObjective extends TrustRegion {
  kind: 'policy';
  samplerLogprobs: ArrayLike<number>;
  advantages: ArrayLike<number>;
}

/** The policy objective, with the teacher's log-probability less the learner's own as each token's advantage. */
export interface DistillObjective extends TrustRegion {
  kind: 'distill';
  samplerLogprobs: ArrayLike<number>;
  teacherLogprobs: ArrayLike<number>;
  maxReward: number;
}

/** A quantity to maximise. Each of its arrays has one value for each trained token, in order. */
export type Objective = WeightsObjective | PolicyObjective | DistillObjective;

export interface Row {
  tokens: ArrayLike<number>;
  /** The images that some of the tokens stand for. */
  media?: readonly Media[];
  /** One a token: 1 where it is trained. Nothing predicts the first token, so its mask is 0. */
  mask: ArrayLike<number>;
  /** The temperature that the tokens were sampled at; 1 for SFT. */
  temperature: number;
  objective: Objective;
}
