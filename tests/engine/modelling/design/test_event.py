import json

import numpy as np
import pytest

from desktopml.cli.main import main
from desktopml.engine.modelling.design.event import default_event
from tests.files import SLIPS

# The event, and then the other class.
PAIRS = """
tumor/normal; AML/control; malignant/benign; infected/not infected; reagente/não reagente; sepsis/0; glioma/Healthy;
yes/no; Sim/Não; 1/0; 1/-1; 1.0/0.0; TRUE/FALSE; HIV+/HIV-; ER (+)/ER (−); responder/non-responder; smoker/nonsmoker;
abnormal/normal; anormal/normal; infected/uninfected; treated/untreated; not healthy/healthy; Non-survivor/Survivor;
relapse/disease-free; Primary Tumor/Solid Tissue Normal; malignant tumour/benign tumour; lung cancer/no cancer; KO/WT;
com diabetes/sem diabetes; óbito/vivo; M/B; T/N; bad/good; lupus/HealthyControl; Parkinson/Controle; asthma/none;
detectável/indetectável; positive control/negative control; cachexic/control; drug/placebo; grade 3/grade 0;
1_yes/0_no; caso/controle; growth/negative (no growth); AD/CN; MCI/CN; CRC/H; Crohn/h; AD/NC; AD/CU; T2D/NGT; RA/HV;
D/H; H/N; H/control; HD/HC; tumor/NAT
"""


@pytest.mark.parametrize("pair", PAIRS.split(";"), ids=str.strip)
def test_the_labels_decide_whichever_class_is_rarer_or_first(pair):
    event, other = pair.strip().split("/")
    for classes in ((event, other), (other, event)):
        assert {classes[default_event(classes, np.array(counts))] for counts in ((9, 1), (1, 9), (5, 5))} == {event}


SILENT = """
ALL/AML; F/M; B cell/T cell; stage 1/stage 2; H/M; H/L; L/H; H/F; H/A; H/Low; H/Mulher; C/NC; HV/LV; Cu/Zn; CN/H;
CN gain/diploid
"""


@pytest.mark.parametrize("pair", SILENT.split(";"), ids=str.strip)
def test_the_rarer_class_is_the_event_when_the_labels_say_nothing(pair):
    classes = tuple(pair.strip().split("/"))
    assert [default_event(classes, np.array(counts)) for counts in ((1, 9), (9, 1), (5, 5))] == [0, 1, 1]


def test_sensitivity_is_that_of_the_tumours_and_the_verdict_names_them(capsys):
    words = ["study", str(SLIPS / "m1_event.csv"), "--target=status", "--model=logistic:penalty=none"]
    main([*words, "--validation=loo", "--json"])
    scores = json.loads(capsys.readouterr().out)["models"][0]["scores"]
    # From scikit-learn.
    assert [scores[key]["value"] for key in ("sensitivity", "specificity")] == pytest.approx([0.8333, 0.4286], abs=1e-4)
    main(words)
    assert "The event is “tumor”." in " ".join(capsys.readouterr().out.split("\n\n")[0].split())
