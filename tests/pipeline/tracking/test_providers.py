from pathlib import Path

import kloppy
import numpy as np
import pytest

from pitchcast.pipeline.config.tracking import TrackingSettings
from pitchcast.pipeline.errors import InputError
from pitchcast.pipeline.tracking.kloppy_reader import read_provider
from pitchcast.pipeline.tracking.loading import load, locate
from support.tracking import MATCH

KLOPPY_SAMPLES = Path(kloppy.__file__).parent / "tests" / "files"
POINTS = MATCH.positions[:10].round(2)


def write_metrica(folder):
    """Fractions of the pitch from its top left corner."""
    fractions = POINTS / [105, -68] + 0.5
    for team, own in (("Home", fractions[:, :11]), ("Away", fractions[:, 11:])):
        numbers = range(1, 12)
        lines = [
            ",,," + f"{team},," * 11 + ",",
            ",,," + "".join(f"{number},," for number in numbers) + ",",
            "Period,Frame,Time [s]," + "".join(f"Player{number},," for number in numbers) + "Ball,",
        ]
        for frame, points in enumerate(own, start=1):
            lines.append(f"1,{frame},{frame / 25},{','.join(map(str, points.ravel()))},0.5,0.5")
        (folder / f"{team}.csv").write_text("\n".join(lines))


def write_tracab(folder):
    """Centimetres from the centre spot."""
    (folder / "about.xml").write_text(
        '<TracabMetaData><match iId="7" dtDate="2030-03-09 15:00:00" iFrameRateFps="25" '
        'fPitchXSizeMeters="105" fPitchYSizeMeters="68">'
        '<period iId="1" iStartFrame="100" iEndFrame="109"/></match></TracabMetaData>'
    )
    lines = [
        f"{frame}:"
        + "".join(
            f"{int(row < 11)},{row},{row % 11 + 1},{x:.0f},{y:.0f},0.00;"
            for row, (x, y) in enumerate(points * 100)
        )
        + ":0,0,0,0.00,H,Alive;:"
        for frame, points in enumerate(POINTS, start=100)
    ]
    (folder / "frames.dat").write_text("\n".join(lines))


@pytest.mark.parametrize("write", [write_metrica, write_tracab])
def test_positions_arrive_in_metres_and_unmirrored(tmp_path, write):
    write(tmp_path)
    settings = TrackingSettings(path=tmp_path, home_team="Leeds", away_team="Hull")
    recording = load(locate(settings), settings, seed=0).recording
    np.testing.assert_allclose(recording.positions, POINTS, atol=1e-6)
    assert recording.players["team"].tolist() == ["Leeds"] * 11 + ["Hull"] * 11


@pytest.mark.skipif(not KLOPPY_SAMPLES.is_dir(), reason="this kloppy ships without its samples")
@pytest.mark.parametrize(
    ("provider", "names"),
    [
        ("metrica", "metrica_home.csv metrica_away.csv"),
        ("metrica_epts", "epts_metrica_metadata.xml epts_metrica_tracking.txt"),
        ("pff", "pff_3812.jsonl pff_metadata_3812.json pff_rosters_3812.json"),
        ("secondspectrum", "second_spectrum_fake_data.jsonl second_spectrum_fake_metadata.*"),
        ("signality", "signality_*"),
        ("skillcorner", "skillcorner_meta_data.json skillcorner_v3_raw_data.jsonl"),
        ("sportec", "sportec_meta.xml sportec_positional.xml sportec_events.xml"),
        ("statsperform", "statsperform_tracking_ma1.xml statsperform_tracking_ma25.txt"),
        ("tracab", "tracab_meta.json tracab_raw.json"),
        ("hawkeye", "hawkeye_2_46.* hawkeye_meta.json"),
    ],
)
def test_kloppy_s_own_samples_are_recognised_and_fit_the_pitch(tmp_path, provider, names):
    for pattern in names.split():
        for sample in KLOPPY_SAMPLES.glob(pattern):
            (tmp_path / sample.name).symlink_to(sample)
    settings = TrackingSettings(path=tmp_path)
    files = locate(settings)
    assert files.provider == provider
    assert {file for found in files.by_role.values() for file in found} == set(tmp_path.iterdir())
    recording = read_provider(provider, files.by_role, settings)
    assert recording.pitch.share_off(recording.positions) < 0.02
    assert np.nanmax(np.abs(recording.positions)) > 20
    if "events" in names:
        assert "shot" in set(recording.events["kind"])


def test_what_is_wrong_with_a_folder_is_named(analyse, tmp_path):
    (folder := tmp_path / "match").mkdir()
    with pytest.raises(InputError, match="no file or folder"):
        analyse(folder / "absent")
    with pytest.raises(InputError, match="no tracking data that can be recognised"):
        analyse(folder)
    write_tracab(folder)
    (folder / "other.xml").write_text((folder / "about.xml").read_text()[:60])
    with pytest.raises(InputError, match=r"about\.xml, other\.xml could each be the meta_data"):
        analyse(folder)
    with pytest.raises(InputError, match=r"kloppy could not read other\.xml"):
        analyse(folder, files={"meta_data": "other.xml"})
    with pytest.raises(InputError, match="Did you mean 'meta_data'"):
        analyse(folder, files={"metadata": "about.xml"})
    assert len(analyse(folder / "about.xml").tables["player_mass"]) == 220
    (folder / "frames.dat").unlink()
    with pytest.raises(InputError, match=r"tracking\.files\.raw_data"):
        analyse(folder)
