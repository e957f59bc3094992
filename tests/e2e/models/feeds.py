"""What each consumer is given for two versions of a chart, with the filter and without."""

import functools
import json

from models.argocd import ArgoCD
from models.cso import INSTALL, UPGRADE, Operator, read_cso
from models.flux import Flux, read_flux
from models.helm import Helm
from models.kapp import Kapp
from models.story import Story
from support import hookfilter, load

MODELS = {"argocd": ArgoCD, "kapp": Kapp, "flux": Flux, "cso": Operator, "helm": Helm}
READERS = {"flux": read_flux, "cso": read_cso}


class Stream(list):
    """Objects, and for kapp the bundles of delete hooks, with the flags that deploy them."""

    def __init__(self, objects, farewell=(), **flags):
        super().__init__(objects)
        self.farewell, self.farewell_flags = dict(farewell), flags


def model_of(name, version=None):
    if version:
        return functools.partial(ArgoCD, version=(*map(int, version.split(".")), 99)[:3])
    return MODELS[name]


def unfiltered(name, charts, version=None, truth=None):
    def as_it_is(chart):
        if name == "flux":
            return [("app", {"prune": True, "wait": True}, chart)]
        if name == "cso":
            return {stage: [{"action": "apply", "items": chart}] for stage in (INSTALL, UPGRADE)}
        return Stream(chart)
    return Story(model_of(name, version), charts, [as_it_is(chart) for chart in charts], truth)


def filtered(name, charts, directory, *flags, version=None, model=None, truth=None):
    """The story, with `stderr`: all that the filter has said."""
    flags = ["-v", "-n", "demo", *flags, *(["--argocd-version", version] if version else [])]
    outputs, stderr = [], ""
    texts = [json.dumps({"apiVersion": "v1", "kind": "List", "items": chart}) for chart in charts]
    for text in texts:
        if name in READERS:
            words = ["split", "--layout", name, "--slots=10", "-o", directory, *flags]
            result = hookfilter(*words, stdin=text, code=None)
            if "--protect-moves" in result.err:
                hookfilter(*words, "--protect-moves", stdin=text)
                outputs[0] = read_flux(directory)
                result = hookfilter(*words, stdin=text, code=None)
            assert result.code == 0, result.err
            outputs.append(READERS[name](directory))
        else:
            result = hookfilter("-t", name, *flags, stdin=text)
            outputs.append(Stream(load(result.out)))
        stderr += result.err
    for bundle in ("pre-delete", "post-delete") if name == "kapp" else ():
        result = hookfilter("-t", name, *flags, "--only", bundle, stdin=texts[1])
        outputs[1].farewell[bundle] = load(result.out)
        outputs[1].farewell_flags = {"patch": True}
        stderr += result.err
    story = Story(model or model_of(name, version), charts, outputs, truth)
    story.stderr = stderr
    return story
